use crate::zone::Zone;

pub struct Parcel {
    pub zone: Zone,
    pub grams: u64,
}

impl Parcel {
    pub fn parse(line: &str) -> Option<Parcel> {
        let (postcode, grams) = line.split_once(',')?;
        Some(Parcel {
            zone: Zone::of(postcode),
            grams: grams.trim().parse().ok()?,
        })
    }
}
