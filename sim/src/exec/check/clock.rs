//! Vector clocks over all the threads of a launch.
//!
//! A launch has millions of threads, so a clock is a tree with a node for each warp that it knows
//! of, and clocks share their subtrees. A copy costs nothing, and a join only visits what differs.

use std::array;
use std::rc::Rc;

use crate::exec::WARP_SIZE;

const CHILDREN: usize = 8;

/// The most warps that a block can have.
const WARPS: u64 = 32;

/// A stretch of one thread's execution. A new one starts whenever the thread lets others know how
/// far it has come.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub(super) block: u32,
    pub(super) rank: u16,
    /// Counts from 1.
    pub(super) epoch: u32,
}

/// For each thread, the last of its moments that is known to be over.
#[derive(Clone, Default)]
pub(super) struct Clock(Option<Rc<Node>>);

#[derive(Clone, Default, PartialEq)]
struct Node {
    /// By lane.
    epochs: [u32; WARP_SIZE],
    children: [Clock; CHILDREN],
}

/// Equal only if shared, which is quick to tell.
impl PartialEq for Clock {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr)
    }
}

impl Clock {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub(super) fn covers(&self, moment: Moment) -> bool {
        let root = self.0.as_deref();
        let node = root.and_then(|root| {
            moment
                .path()
                .try_fold(root, |node, index| node.children[index].0.as_deref())
        });
        node.is_some_and(|node| node.epochs[moment.lane()] >= moment.epoch)
    }

    /// Covers a moment that is the latest of its thread.
    pub(super) fn advance(&mut self, moment: Moment) {
        let path = moment.path();
        let node = path.fold(self.own(), |node, index| node.children[index].own());
        node.epochs[moment.lane()] = moment.epoch;
    }

    /// Covers all that `other` does too.
    pub(super) fn join(&mut self, other: &Self) {
        match (&self.0, &other.0) {
            (_, None) => {}
            (Some(ours), Some(theirs)) if !Rc::ptr_eq(ours, theirs) => {
                let mut node = Node {
                    epochs: array::from_fn(|lane| ours.epochs[lane].max(theirs.epochs[lane])),
                    children: ours.children.clone(),
                };
                for (child, theirs) in node.children.iter_mut().zip(&theirs.children) {
                    child.join(theirs);
                }
                // A node that says nothing new would make later joins slow.
                if node == **theirs {
                    self.clone_from(other);
                } else if node != **ours {
                    self.0 = Some(Rc::new(node));
                }
            }
            _ => self.clone_from(other),
        }
    }

    /// The root, which is first copied if it is shared.
    fn own(&mut self) -> &mut Node {
        Rc::make_mut(self.0.get_or_insert_default())
    }
}

impl Moment {
    /// The children that lead to the warp's node: the digits of its number, lowest first.
    fn path(self) -> impl Iterator<Item = usize> {
        let mut rest = u64::from(self.block) * WARPS + u64::from(self.rank) / WARP_SIZE as u64;
        std::iter::from_fn(move || {
            let digit = (rest > 0).then_some(rest as usize % CHILDREN);
            rest /= CHILDREN as u64;
            digit
        })
    }

    fn lane(self) -> usize {
        usize::from(self.rank) % WARP_SIZE
    }
}
