use crate::readings::steps;

pub struct Ride {
    pub day: String,
    pub legs: usize,
    metres: u16,
}

impl Ride {
    pub fn new(day: &str, odometer: &[u32]) -> Ride {
        let steps = steps(odometer);
        Ride {
            day: day.to_string(),
            legs: steps.len(),
            metres: steps.iter().sum::<u32>() as _,
        }
    }

    pub fn kilometres(&self) -> f64 {
        f64::from(self.metres) / 1000.0
    }
}
