//! Objects are context for one another as they would be stored, so those that are read go first.

use std::{mem, sync::Arc};

use foldhash::{HashMap, HashSet};
use tidegate_declaration::Operation;

use super::{
    Decision, Stage,
    case::{Case, Target},
    judge::Judge,
    slot::{GROUP, Intake, Slot, by_kind},
    view::{READ_BY_API_SERVER, Stored, View},
};
use crate::{Workers, kinds::Kind};

/// How often objects are mutated in view of one another. A tree of quotas needs a round for each level.
const MAX_ROUNDS: usize = 32;

/// The cluster while the input is being stored in it.
pub struct Rounds<'a, 'j, W> {
    pub judge: &'a mut Judge<'j>,
    pub intake: &'a Intake<'a>,
    pub context: &'a [Stored],
    pub workers: &'a W,
}

impl<W: Workers> Rounds<'_, '_, W> {
    /// Takes all that is read up to the validating policies, and gives the judge the view that they need.
    ///
    /// Whether a CRD may be deleted hangs on a kind that no policy can declare, so `deletes` read all.
    pub fn prepare(mut self, slots: &mut [Slot], deletes: bool) {
        let stages = self.judge.stages.iter().copied();
        let mutators = stages.clone().filter(|stage| stage.mutating);
        let (read_early, read_at_all) = (kinds_read(mutators.clone()), kinds_read(stages));
        let is_early = |kind: &Kind| read_early.contains(&*kind.name);
        let is_read = |kind: &Kind| deletes || read_at_all.contains(&*kind.name);
        let phase = |target: &Target| {
            // What is updated may first have to be created.
            let mutates = |stage: &Stage| {
                [Operation::Create, Operation::Update]
                    .into_iter()
                    .any(|it| stage.covers(target, it))
            };
            // The API server itself gives a pod what LimitRanges and PriorityClasses say.
            let looks_around = target.kind.is("", "Pod") || mutators.clone().any(mutates);
            match &*target.kind {
                kind if target.is_review || !is_read(kind) => None,
                kind if !is_early(kind) => Some(Phase::Last),
                _ if looks_around => Some(Phase::InRounds),
                _ => Some(Phase::First),
            }
        };

        let mut phases = HashMap::default();
        let read = slots.iter_mut().filter_map(|slot| {
            let target = slot.target()?;
            let phase = phases.entry(Arc::as_ptr(target)).or_insert_with(|| phase(target));
            Some(Read { phase: (*phase)?, slot, start: None })
        });
        let mut read: Vec<_> = read.collect();

        self.advance(&mut read, Phase::First);
        let unopened = read.iter_mut().filter(|it| it.phase == Phase::InRounds);
        self.workers.map(unopened.collect(), |it| _ = it.slot.open(self.intake));
        self.look_at(&read, is_early);
        for _ in 0..MAX_ROUNDS {
            if !self.advance(&mut read, Phase::InRounds) {
                break;
            }
            self.look_at(&read, is_early);
        }
        self.advance(&mut read, Phase::Last);
        self.look_at(&read, is_read);
        self.workers.discard(read);
    }

    /// Takes those of a phase that are due up to the validating policies. Says whether any came out anew.
    fn advance(&self, read: &mut [Read<'_>], phase: Phase) -> bool {
        let (judge, intake) = (&*self.judge, self.intake);
        let due = read.iter_mut().filter(|it| it.phase == phase && it.is_due());
        let changed = self.workers.batches(by_kind(due, |it| it.slot), |mut batch| {
            batch
                .chunks_mut(GROUP)
                .map(|group| prepare_group(group, phase, judge, intake))
                .collect()
        });
        changed.contains(&true)
    }

    /// Shows the judge the context, and the subjects that nothing has refused yet.
    fn look_at(&mut self, read: &[Read<'_>], is_seen: impl Fn(&Kind) -> bool) {
        let cases = (read.iter().filter_map(|it| it.slot.case()))
            .filter(|case| case.decision() != Decision::Denied)
            .map(|case| (&*case.target.kind, &case.object));
        let held = self.context.iter().map(|(kind, object)| (&**kind, object));
        let seen = held.chain(cases).filter(|(kind, _)| is_seen(kind));
        self.judge.view = View::new(seen, &self.judge.view);
    }
}

/// When the objects of a kind are prepared.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// They are read on the way to the validating policies, and need nothing on their own way.
    First,
    /// They are read on that way, and may read one another.
    InRounds,
    /// Only validating policies read them.
    Last,
}

/// A subject that others may read.
struct Read<'a> {
    slot: &'a mut Slot,
    phase: Phase,
    /// Its request before the first round.
    start: Option<Box<Case>>,
}

impl Read<'_> {
    fn is_due(&self) -> bool {
        self.slot.case().is_none_or(|case| !case.is_prepared || case.has_looked_up)
    }

    /// Its case, ready to be prepared, and what an earlier round made of that.
    fn restart(
        &mut self,
        judge: &Judge<'_>,
        intake: &Intake<'_>,
    ) -> Option<(&mut Case, Option<Case>)> {
        let case = self.slot.open(intake)?.begin(judge);
        let earlier = self.start.as_deref().map(|start| mem::replace(case, start.clone()));
        if self.phase == Phase::InRounds && earlier.is_none() {
            self.start = Some(case.clone().into());
        }
        Some((case, earlier))
    }
}

/// Says whether any of the group came out anew.
fn prepare_group(
    group: &mut [&mut Read<'_>],
    phase: Phase,
    judge: &Judge<'_>,
    intake: &Intake<'_>,
) -> bool {
    let (mut cases, earlier): (Vec<_>, Vec<_>) =
        group.iter_mut().filter_map(|it| it.restart(judge, intake)).unzip();
    judge.prepare(&mut cases);
    let mut has_changed = false;
    for (case, earlier) in cases.into_iter().zip(earlier) {
        let is_same =
            |it: &Case| it.object.json() == case.object.json() && it.remarks == case.remarks;
        if let Some(same) = earlier.filter(is_same) {
            // The views know that one already.
            *case = same;
            continue;
        }
        has_changed = true;
        if READ_BY_API_SERVER.iter().all(|&(_, kind)| kind != case.target.kind.name) {
            // An early kind is nearly always looked up, and then one thread would do this for all of it.
            if phase != Phase::Last {
                case.object.entry();
            }
            case.object.pack();
        }
    }
    has_changed
}

fn kinds_read<'a>(stages: impl Iterator<Item = &'a Stage>) -> HashSet<&'a str> {
    let reads = stages.flat_map(Stage::reads).map(|read| &*read.kind);
    reads.chain(READ_BY_API_SERVER.map(|(_, kind)| kind)).collect()
}
