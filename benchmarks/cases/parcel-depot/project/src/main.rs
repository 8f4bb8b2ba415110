mod parcel;
mod totals;
mod zone;

fn main() {
    let lines = ["AB10,1200", "ZE1,400", "DD2,950", "AB11,300"];
    let parcels: Vec<_> = lines.into_iter().filter_map(parcel::Parcel::parse).collect();
    for (zone, grams) in totals::by_zone(&parcels) {
        println!("{zone:?}: {grams} g");
    }
}
