#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd)]
pub enum Zone {
    Town,
    County,
    Islands,
}

impl Zone {
    pub fn of(postcode: &str) -> Zone {
        match postcode.get(..2) {
            Some("AB") => Zone::Town,
            Some("ZE") | Some("HS") => Zone::Islands,
            _ => Zone::County,
        }
    }
}
