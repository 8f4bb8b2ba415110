const LONGEST_STEP: u32 = 30_000;

// Drops glitches. Perhaps too eager on long rides, where readings are sparse.
pub fn steps(odometer: &[u32]) -> Vec<u32> {
    odometer
        .windows(2)
        .map(|pair| pair[1].saturating_sub(pair[0]))
        .filter(|step| *step <= LONGEST_STEP)
        .collect()
}
