mod readings;
mod ride;
mod summary;

use ride::Ride;

fn main() {
    let rides = [
        Ride::new("Friday", &[0, 6_000, 12_000]),
        Ride::new("Sunday", &[12_000, 37_000, 65_000, 92_000]),
    ];
    println!("{}", summary::week(&rides));
}
