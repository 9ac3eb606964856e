//! The project's own seeded stream, so that no platform or dependency can change a draw.
//!
//! The generator is Wang Yi's wyrand, and a number below a bound follows Lemire 2019, *Fast random
//! integer generation in an interval*.

/// What a draw is for. Each purpose has a stream of its own, so that no draw says anything about
/// another. The numbers are part of every result, and never change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Dealing rows into folds by their position.
    Folds = 0,
    /// The rows that the bandwidth search sees.
    Tuning = 1,
    /// The start of the Nyström centres.
    Centres = 2,
    /// The rows that calibrate intervals.
    Calibration = 3,
    /// The rows that stand for a long series in its search.
    Forecast = 4,
    /// The rows that effects are averaged over.
    Effects = 5,
    /// The rows that a figure or a table shows.
    Display = 6,
    /// The rows that a learnt map is kept from, and the batches that teach it.
    Learning = 11,
}

/// A sequence of pseudo-random draws.
#[derive(Debug, Clone)]
pub struct Stream(u64);

impl Stream {
    /// The stream that `seed` gives for `purpose`.
    pub fn new(seed: u64, purpose: Purpose) -> Self {
        Self(seed ^ (purpose as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    /// One of the streams for orders that are arbitrary, and the same under every seed.
    pub fn fixed(number: u64) -> Self {
        Self(number)
    }

    /// Puts `items` in an order of which each is equally likely.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in 1..items.len() {
            items.swap(last, self.below(last as u64 + 1) as usize);
        }
    }

    /// At most `limit` of `0..count`, in random order.
    pub fn choose(&mut self, count: usize, limit: usize) -> Vec<usize> {
        let mut chosen: Vec<usize> = (0..count.min(limit)).collect();
        self.shuffle(&mut chosen);
        // The rest of the same shuffle, of which only the first places are kept.
        for item in chosen.len()..count {
            if let Some(place) = chosen.get_mut(self.below(item as u64 + 1) as usize) {
                *place = item;
            }
        }
        chosen
    }

    /// As [`Self::choose`], in ascending order.
    pub fn subset(&mut self, count: usize, limit: usize) -> Vec<usize> {
        let mut chosen = self.choose(count, limit);
        chosen.sort_unstable();
        chosen
    }

    fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x2d35_8dcc_aa6c_78a5);
        let product = u128::from(self.0) * u128::from(self.0 ^ 0x8bb8_4b93_962e_acc9);
        (product >> 64) as u64 ^ product as u64
    }

    pub(crate) fn below(&mut self, bound: u64) -> u64 {
        loop {
            let product = u128::from(self.word()) * u128::from(bound);
            // The few smallest fractions would favour some results.
            let fraction = product as u64;
            if fraction >= bound || fraction >= bound.wrapping_neg() % bound {
                return (product >> 64) as u64;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_draws_are_those_of_the_published_algorithms() {
        // From the same definitions in Python's unbounded integers.
        assert_eq!(Stream::new(7, Purpose::Tuning).choose(10, 10), [5, 4, 1, 0, 9, 8, 3, 2, 7, 6]);
        assert_eq!(Stream::new(0, Purpose::Calibration).choose(1000, 4), [517, 804, 978, 737]);
    }

    #[test]
    fn two_purposes_share_no_more_rows_than_chance_has_them() {
        let [tuning, calibration] = [Purpose::Tuning, Purpose::Calibration]
            .map(|purpose| Stream::new(0, purpose).subset(20_000, 2000));
        let shared = tuning.iter().filter(|row| calibration.binary_search(row).is_ok()).count();
        assert!((150..250).contains(&shared), "{shared} of an expected 200");
    }
}
