//! The one way in which a search makes a choice, so that the same code serves a sweep and a random walk.

pub trait Dice {
    /// A number below `sides`. Zero stands for the usual choice.
    fn roll(&mut self, sides: usize) -> usize;

    /// The same where no choice is more usual than another.
    fn roll_evenly(&mut self, sides: usize) -> usize {
        self.roll(sides)
    }

    /// Whether something goes wrong.
    fn is_unlucky(&mut self) -> bool {
        self.roll(2) == 1
    }
}

pub struct Usual;

impl Dice for Usual {
    fn roll(&mut self, _: usize) -> usize {
        0
    }
}

/// Makes the usual choice, except with the probability `daring`.
pub struct Loaded<'a> {
    pub random: &'a mut fastrand::Rng,
    pub daring: f32,
}

impl Dice for Loaded<'_> {
    fn roll(&mut self, sides: usize) -> usize {
        if self.random.f32() < self.daring { self.roll_evenly(sides) } else { 0 }
    }

    /// By `u32`, so that a seed means the same on every machine.
    fn roll_evenly(&mut self, sides: usize) -> usize {
        self.random.u32(..sides as u32) as usize
    }

    /// Rarely, because most mishaps end the case and with it the walk.
    fn is_unlucky(&mut self) -> bool {
        self.random.f32() < self.daring / 5.0
    }
}

/// Gives every sequence of rolls once, although a roll may decide which others follow.
#[derive(Default)]
pub struct Odometer {
    /// Each roll of the current sequence, with its number of sides.
    rolls: Vec<(usize, usize)>,
    next: usize,
}

impl Odometer {
    /// Moves on to the next sequence, and says whether there is one.
    pub fn turn(&mut self) -> bool {
        self.next = 0;
        while let Some((rolled, sides)) = self.rolls.pop() {
            if rolled + 1 < sides {
                self.rolls.push((rolled + 1, sides));
                return true;
            }
        }
        false
    }
}

impl Dice for Odometer {
    fn roll(&mut self, sides: usize) -> usize {
        if self.next == self.rolls.len() {
            self.rolls.push((0, sides));
        }
        self.next += 1;
        self.rolls[self.next - 1].0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_odometer_gives_each_branch_once() {
        let (mut dice, mut seen) = (Odometer::default(), Vec::new());
        while seen.is_empty() || dice.turn() {
            let first = dice.roll(3);
            seen.push((first, (first == 1).then(|| dice.roll(2))));
        }
        assert_eq!(seen, [(0, None), (1, Some(0)), (1, Some(1)), (2, None)]);
    }
}
