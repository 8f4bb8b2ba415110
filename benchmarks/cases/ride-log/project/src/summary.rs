use crate::ride::Ride;

pub fn week(rides: &[Ride]) -> String {
    let mut text = String::new();
    for ride in rides {
        text += &format!("{}: {:.1} km in {} legs\n", ride.day, ride.kilometres(), ride.legs);
    }
    let total: f64 = rides.iter().map(Ride::kilometres).sum();
    text + &format!("Total: {total:.1} km")
}
