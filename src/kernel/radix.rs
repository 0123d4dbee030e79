//! Sorting integer keys digit by digit. Equal keys keep their order.

const DIGIT_BITS: usize = 11;
const DIGITS: usize = 1 << DIGIT_BITS;
/// The keys of [`short_order`] have this many bits.
pub const SHORT_BITS: usize = 2 * DIGIT_BITS;

/// The positions of up to 2^16 short keys, in ascending order of the keys.
pub fn short_order(keys: &[i32]) -> Vec<u16> {
    let [low, high] = starts(keys.iter().map(|&key| key as u32));
    let mut halfway = vec![(0, 0); keys.len()];
    let keyed = keys.iter().enumerate();
    scatter(
        keyed.map(|(at, &key)| (key as u32, ((key >> DIGIT_BITS) as u16, at as u16))),
        low,
        &mut halfway,
    );
    let mut order = vec![0; keys.len()];
    scatter(halfway.into_iter().map(|(digit, at)| (digit.into(), at)), high, &mut order);
    order
}

/// Sorts pairs by their first halves. `spare` is as long, and gets the result.
pub fn sort_into(pairs: &mut [[u32; 2]], spare: &mut [[u32; 2]]) {
    let [low, middle, high] = starts(pairs.iter().map(|pair| pair[0]));
    scatter(pairs.iter().map(|&pair| (pair[0], pair)), low, spare);
    scatter(spare.iter().map(|&pair| (pair[0] >> DIGIT_BITS, pair)), middle, pairs);
    scatter(pairs.iter().map(|&pair| (pair[0] >> (2 * DIGIT_BITS), pair)), high, spare);
}

/// For each digit of the keys, where the items with each value of it begin.
#[inline(always)]
fn starts<const PASSES: usize>(keys: impl Iterator<Item = u32>) -> [[u32; DIGITS]; PASSES] {
    let mut starts = [[0; DIGITS]; PASSES];
    for key in keys {
        for (pass, counts) in starts.iter_mut().enumerate() {
            counts[(key >> (pass * DIGIT_BITS)) as usize % DIGITS] += 1;
        }
    }
    for counts in &mut starts {
        counts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    }
    starts
}

/// Places each item by the lowest digit of its key.
#[inline(always)]
fn scatter<T>(items: impl Iterator<Item = (u32, T)>, mut starts: [u32; DIGITS], out: &mut [T]) {
    for (key, item) in items {
        let start = &mut starts[key as usize % DIGITS];
        out[*start as usize] = item;
        *start += 1;
    }
}
