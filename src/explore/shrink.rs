//! Makes a path as short and as usual as it can be while it still shows what it is meant to.

use super::moves::{Action, Extended, Here, Move};
use super::subject::Subject;

/// The inputs that one path may cost.
const ALLOWANCE: usize = 20_000;

impl<'a> Subject<'a> {
    /// `shows` says whether a position is one that the path may end at. It holds for `found`.
    pub fn shrink(&self, found: &Here<'a>, shows: &mut dyn FnMut(&Here<'a>) -> bool) -> Here<'a> {
        let (mut best, limit) = (found.clone(), self.spent.get() + ALLOWANCE);
        let mut is_changed = true;
        while std::mem::take(&mut is_changed) {
            // Backwards, because what a later move needed may be free to go once that move has.
            for index in (0..best.depth).rev() {
                while index < best.depth && self.spent.get() < limit {
                    let Some(better) = self.improve(&best, index, shows) else { break };
                    (best, is_changed) = (better, true);
                }
            }
        }
        best
    }

    fn improve(&self, best: &Here<'a>, index: usize, shows: &mut dyn FnMut(&Here<'a>) -> bool) -> Option<Here<'a>> {
        let (from, moves) = (best.lineage().nth(best.depth - index)?, best.moves());
        let (made, later) = moves[index..].split_first()?;
        let mut trials: Vec<Vec<Move>> = Vec::new();
        if !matches!(made.action, Action::Settings(_)) || self.required_settings().is_none() {
            trials.push(later.to_vec());
            trials.extend(later.split_first().map(|(_, rest)| rest.to_vec()));
        }
        // An answer that came late may do as well at once.
        let mut prompt = moves[index..].to_vec();
        for late in later {
            if let Action::Extended(Extended::Answer(late)) = &late.action
                && let Some(silence) = prompt[0].answers.iter_mut().find(|it| it.step == late.step)
            {
                *silence = late.clone();
            }
        }
        trials.push(prompt);
        trials.extend(self.variants(&from.world, made, true).into_iter().map(|variant| [&[variant], later].concat()));
        let is_better = |end: &Here| (end.is_plain || !best.is_plain) && end.moves() != moves;
        let mut trials = trials.into_iter().filter(|trial| trial[..] != moves[index..]);
        trials.find_map(|trial| self.replay(from, &trial).find(|end| shows(end)).filter(is_better))
    }
}
