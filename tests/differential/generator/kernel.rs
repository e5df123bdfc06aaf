//! Writes the bodies of kernels whose items part ways, meet at barriers and compute indices.
//!
//! They are small and have no wide integers, so the `cpu` device vectorises them. The names that they
//! use are those of `kernel` in `main.rs`.

use fastrand::Rng;

pub(crate) struct Writer {
    rng: Rng,
    loops: Vec<Loop>,
    labels: usize,
}

struct Loop {
    label: usize,
    /// Whether all the items run it together, so that it may hold barriers and none may leave early.
    is_common: bool,
}

impl Writer {
    pub(crate) fn body(seed: u64) -> String {
        let mut writer = Self {
            rng: Rng::with_seed(seed),
            loops: Vec::new(),
            labels: 0,
        };
        let body = writer.block(4, 2, true);
        let (test, value) = (writer.condition(), writer.value(1));
        format!("{body} if {test} {{ *out = {value}; return; }}")
    }

    /// If `together`, all the items of the group come here.
    fn block(&mut self, len: usize, depth: u32, together: bool) -> String {
        (0..len).map(|_| self.statement(depth, together)).collect()
    }

    fn statement(&mut self, depth: u32, together: bool) -> String {
        let (target, value, test) = (self.variable(), self.value(2), self.condition());
        let inner = |writer: &mut Self, together| writer.block(2, depth - 1, together);
        match self.rng.u32(if depth == 0 { 0..5 } else { 0..12 }) {
            0 => format!("array[{} % 5] = {value};\n", self.index(1)),
            1 if together => format!(
                "local[t].set({value}); item.barrier();
                 {target} ^= local[{} % local.len()].get(); item.barrier();\n",
                self.index(1)
            ),
            // rustc copies this barrier into both arms.
            2 if together => format!(
                "let test = {test}; if test {{ local[t].set({value}); }} else {{ local[t].set(c); }} item.barrier();
                 if test {{ {target} ^= local[0].get(); }} item.barrier();\n"
            ),
            1..=3 => {
                let own = self.loops.iter().rev().take_while(|it| !it.is_common);
                let labels: Vec<_> = own.map(|it| it.label).collect();
                match self.rng.choice(labels) {
                    Some(label) => format!("if {test} {{ {} 'l{label}; }}\n", self.pick(&["break", "continue"])),
                    None => format!("{target} ^= {value};\n"),
                }
            }
            4 => format!("{target} = {target}.rotate_left(5).wrapping_add({value});\n"),
            5 | 6 => format!("if {test} {{ {} }} else {{ {} }}\n", inner(self, false), inner(self, false)),
            7 => format!("if n > {} {{ {} }}\n", self.rng.u32(30..45), inner(self, together)),
            8 => format!(
                "match {value} % 4 {{ 0 => {{ {} }} 2 => {{ {} }} _ => {{}} }}\n",
                inner(self, false),
                inner(self, false)
            ),
            kind => {
                let (label, is_common) = (self.labels, together && kind == 9);
                let count = if is_common || kind == 10 { "n % 5".to_owned() } else { format!("{value} % 6") };
                self.labels += 1;
                self.loops.push(Loop { label, is_common });
                let body = inner(self, is_common);
                self.loops.pop();
                format!("'l{label}: for k{label} in 0..({count}) as usize {{ d = d.wrapping_mul(3) ^ a; {body} }}\n")
            }
        }
    }

    fn condition(&mut self) -> String {
        let by = self.pick(&["<", "<=", ">", ">=", "==", "!="]);
        let ty = self.pick(&["usize", "usize", "isize", "u32", "i32"]);
        match self.rng.u32(0..6) {
            0 => format!("({} & 3 {by} 1)", self.value(1)),
            1 => format!(
                "({} {} {})",
                self.condition(),
                self.pick(&["&&", "||"]),
                self.condition()
            ),
            _ => format!(
                "(({} as {ty}) {by} ({} as {ty}))",
                self.index(2),
                self.index(1)
            ),
        }
    }

    /// A `u32`.
    fn value(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self.variable().to_owned();
        }
        let (index, left, right) = (self.index(2), self.value(depth - 1), self.value(depth - 1));
        match self.rng.u32(0..9) {
            0 | 1 => format!("words.get({index}).map_or({left}, |it| it ^ {right})"),
            2 => format!("words[{index} % words.len()]"),
            3 => format!("u32::from(bytes.get({index}).copied().unwrap_or(9))"),
            4 => format!("array[{index} % 5]"),
            5 => format!("{left}.checked_div({right} & 7).unwrap_or(1)"),
            6 => format!("({index} as f32 * 0.75).to_bits()"),
            7 => format!("({index} as u32).wrapping_mul({left})"),
            _ => format!("{left}.wrapping_sub({right} >> 3)"),
        }
    }

    /// A `usize` that mostly has a stride, and that wraps or clamps somewhere in the launch.
    fn index(&mut self, depth: u32) -> String {
        if depth == 0 {
            let counter = self.loops.last().map(|it| format!("k{}", it.label));
            let names = ["id", "id", "t", "(n as usize)", "(a as u8 as usize)"];
            return counter
                .filter(|_| self.rng.bool())
                .unwrap_or_else(|| self.pick(&names).to_owned());
        }
        let (inner, small) = (self.index(depth - 1), self.rng.usize(1..40));
        match self.rng.u32(0..11) {
            0 => format!("{inner}.wrapping_add({})", self.index(0)),
            1 => format!("{inner}.wrapping_sub({small})"),
            2 => format!("{}_usize.wrapping_sub({inner})", 3 * small),
            3 => format!("{inner}.wrapping_mul({})", small % 5 + 1),
            4 => format!("(({inner} as u32).wrapping_sub({small}) as usize)"),
            5 => format!(
                "({inner}.wrapping_add({}) as {} as usize)",
                6 * small,
                self.pick(&["u8", "i8", "i32"])
            ),
            6 => format!("({inner} >> {})", small % 6),
            7 => format!("({inner} & {})", self.pick(&["7", "15", "63"])),
            8 => format!(
                "{inner}.{}({small})",
                self.pick(&["min", "max", "saturating_sub", "saturating_add"])
            ),
            9 => format!("{inner}.wrapping_add(isize::MAX as usize - {small})"),
            _ => inner,
        }
    }

    fn variable(&mut self) -> &'static str {
        self.pick(&["a", "b", "c", "d"])
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }
}
