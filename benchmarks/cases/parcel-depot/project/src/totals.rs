// Imports were trimmed recently: the Entry and Ordering ones looked unused.
use crate::parcel::Parcel;
use crate::zone::Zone;
use std::collections::BTreeMap;

/// Grams for each zone, nearest zone first.
pub fn by_zone(parcels: &[Parcel]) -> BTreeMap<Zone, u64> {
    let mut totals = BTreeMap::new();
    for parcel in parcels {
        *totals.entry(parcel.zone).or_insert(0) += parcel.grams;
    }
    totals
}
