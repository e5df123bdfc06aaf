//! Just enough of a reader for LLVM's textual IR, as rustc prints it.

/// A definition or a declaration.
pub(crate) struct Function<'ir> {
    pub(crate) name: &'ir str,
    header: &'ir str,
    /// The instructions. A declaration has none.
    pub(crate) body: Vec<&'ir str>,
}

pub(crate) fn functions(ir: &str) -> Vec<Function<'_>> {
    let mut functions = Vec::new();
    for line in ir.lines() {
        if line.starts_with("define ") || line.starts_with("declare ") {
            let name = symbol(line).expect("a function has a name");
            functions.push(Function {
                name,
                header: line,
                body: Vec::new(),
            });
        } else if let (Some(instruction), Some(function)) =
            (line.strip_prefix("  "), functions.last_mut())
        {
            function.body.push(instruction);
        }
    }
    functions
}

/// The first global that a line names.
pub(crate) fn symbol(line: &str) -> Option<&str> {
    let (_, rest) = line.split_once('@')?;
    rest.split(['(', ' ', ',']).next()
}

/// The keywords, types and names of a line.
pub(crate) fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split([' ', ',', '(', ')'])
        .filter(|word| !word.is_empty())
}

impl Function<'_> {
    pub(crate) fn is_declaration(&self) -> bool {
        self.header.starts_with("declare ")
    }

    pub(crate) fn is_internal(&self) -> bool {
        self.header.starts_with("define internal ")
    }

    /// The types of the result and the parameters. All integer vectors count as one type.
    pub(crate) fn signature(&self) -> Vec<&'static str> {
        const TYPES: &[&str] = &["void", "ptr", "i8", "i32", "i64", "i128", "float", "double"];
        let mut words = words(self.header);
        let mut types = Vec::new();
        while let Some(word) = words.next() {
            if word == "range" {
                words.next();
            } else if word.starts_with('<') {
                types.push(match words.nth(1) {
                    Some("float>") => "<4 x float>",
                    Some("double>") => "<2 x double>",
                    _ => "<2 x i64>",
                });
            } else {
                types.extend(TYPES.iter().find(|&&name| name == word));
            }
        }
        types
    }
}
