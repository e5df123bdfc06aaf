//! Work that has not finished, and CUDA's rules for which of it may start.
//!
//! An operation starts after the earlier ones of its stream, and after the points that it was given
//! at its submission: an event's, and those of the legacy default stream's rule. A stream has an
//! entry only while it has work, so nothing is kept of the past, and destroying one needs no care.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ptr;
use std::sync::Arc;

use crate::driver::{Context, Owned, Stream, StreamId, StreamKind, Work};

/// The place of an operation in the order of all submissions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ticket(u64);

/// The moment when an operation, and so all before it in its stream, has finished.
#[derive(Clone, Copy)]
pub(crate) struct Point {
    stream: StreamId,
    ticket: Ticket,
}

pub(super) struct Backlog {
    lanes: BTreeMap<StreamId, Lane>,
    next: Ticket,
}

/// The work of one stream, which is never empty.
struct Lane {
    context: Arc<Context>,
    kind: StreamKind,
    priority: u32,
    tasks: VecDeque<Task>,
}

struct Task {
    point: Point,
    after: Vec<Point>,
    is_callback: bool,
    /// `None` once it has started.
    work: Option<Work>,
}

/// Work that a thread must run, and then [finish](Backlog::finish).
pub(super) struct Started {
    pub(super) stream: StreamId,
    pub(super) context: Arc<Context>,
    pub(super) work: Work,
}

impl Backlog {
    pub(super) const fn new() -> Self {
        Self {
            lanes: BTreeMap::new(),
            next: Ticket(0),
        }
    }

    /// The priority counts only if the stream is idle, and lasts until it is idle again.
    pub(super) fn push(
        &mut self,
        stream: &Owned<Stream>,
        work: Work,
        after: Option<Point>,
        priority: u32,
    ) -> Point {
        let point = Point {
            stream: stream.id,
            ticket: self.next,
        };
        self.next.0 += 1;
        let task = Task {
            point,
            after: self.implicit_waits(stream).chain(after).collect(),
            is_callback: work.is_callback(),
            work: Some(work),
        };
        let lane = self.lanes.entry(stream.id).or_insert_with(|| Lane {
            context: Arc::clone(&stream.context),
            kind: stream.kind,
            priority,
            tasks: VecDeque::with_capacity(1),
        });
        lane.tasks.push_back(task);
        point
    }

    pub(super) fn start(&mut self, stream: StreamId) -> Started {
        let lane = self.lanes.get_mut(&stream).expect("the stream is ready");
        Started {
            stream,
            context: Arc::clone(&lane.context),
            work: lane.tasks[0].work.take().expect("the stream is ready"),
        }
    }

    pub(super) fn finish(&mut self, stream: StreamId) {
        let lane = self.lanes.get_mut(&stream).expect("the stream was running");
        lane.tasks.pop_front();
        if lane.tasks.is_empty() {
            self.lanes.remove(&stream);
        }
    }

    pub(super) fn has_reached(&self, points: &[Point]) -> bool {
        points.iter().all(|point| {
            let lane = self.lanes.get(&point.stream);
            lane.is_none_or(|lane| lane.tasks[0].point.ticket > point.ticket)
        })
    }

    /// Whether the first operation of a stream may start.
    pub(super) fn is_ready(&self, stream: StreamId) -> bool {
        self.lanes.get(&stream).is_some_and(|lane| {
            let Task { after, work, .. } = &lane.tasks[0];
            self.has_reached(after) && work.as_ref().is_some_and(|w| w.may_start(&lane.context))
        })
    }

    /// A ticket that is later than all work so far.
    pub(super) fn horizon(&self) -> Ticket {
        self.next
    }

    pub(super) fn ready_before(&self, horizon: Ticket) -> Vec<StreamId> {
        let firsts = self.lanes.values().map(|lane| lane.tasks[0].point);
        firsts
            .filter(|first| first.ticket < horizon && self.is_ready(first.stream))
            .map(|first| first.stream)
            .collect()
    }

    /// The ready streams that hold up the points.
    pub(super) fn ready_for(&self, points: &[Point]) -> Vec<StreamId> {
        let (mut wanted, mut streams) = (points.to_vec(), BTreeSet::new());
        while let Some(point) = wanted.pop() {
            if !self.has_reached(&[point]) && streams.insert(point.stream) {
                wanted.extend(&self.lanes[&point.stream].tasks[0].after);
            }
        }
        streams.into_iter().filter(|&s| self.is_ready(s)).collect()
    }

    /// Whether some stream's first operation has yet to start.
    pub(super) fn has_waiting_work(&self) -> bool {
        self.lanes.values().any(|lane| lane.tasks[0].work.is_some())
    }

    pub(super) fn waits_for_a_value(&self) -> bool {
        let mut firsts = self.lanes.values().map(|lane| &lane.tasks[0].work);
        firsts.any(|work| matches!(work, Some(Work::WaitForValue { .. })))
    }

    pub(super) fn device_is_busy(&self, context: &Context) -> bool {
        self.lanes_of(context)
            .any(|lane| lane.tasks[0].work.is_none() && !lane.tasks[0].is_callback)
    }

    pub(super) fn end_of_stream(&self, stream: &Owned<Stream>) -> Vec<Point> {
        let own = self.lanes.get(&stream.id).map(Lane::end);
        let is_legacy = stream.kind == StreamKind::Legacy;
        let others = self.implicit_waits(stream).filter(|_| is_legacy);
        others.chain(own).collect()
    }

    pub(super) fn end_of_context(&self, context: &Context) -> Vec<Point> {
        self.lanes_of(context).map(Lane::end).collect()
    }

    pub(super) fn oldest_if_full(&self, stream: StreamId, capacity: usize) -> Option<Point> {
        let tasks = &self.lanes.get(&stream)?.tasks;
        (tasks.len() >= capacity).then(|| tasks[0].point)
    }

    pub(super) fn priority(&self, stream: StreamId) -> u32 {
        self.lanes[&stream].priority
    }

    pub(super) fn len(&self) -> usize {
        self.lanes.values().map(|lane| lane.tasks.len()).sum()
    }

    /// The legacy default stream and the blocking streams of its context wait for each other.
    fn implicit_waits(&self, stream: &Owned<Stream>) -> impl Iterator<Item = Point> {
        let partner = match stream.kind {
            StreamKind::Legacy => Some(StreamKind::Blocking),
            StreamKind::Blocking => Some(StreamKind::Legacy),
            StreamKind::NonBlocking => None,
        };
        self.lanes_of(&stream.context)
            .filter(move |lane| Some(lane.kind) == partner)
            .map(Lane::end)
    }

    fn lanes_of(&self, context: &Context) -> impl Iterator<Item = &Lane> {
        let lanes = self.lanes.values();
        lanes.filter(move |lane| ptr::eq(&*lane.context, context))
    }
}

impl Lane {
    fn end(&self) -> Point {
        self.tasks[self.tasks.len() - 1].point
    }
}
