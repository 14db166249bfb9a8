//! `diary`: a day, or a few, as it stood when it ended.

mod agenda;
mod aside;
mod attention;
mod blind_spots;
mod day;
mod formats;
mod matters;
mod notation;
mod opening;
mod over;
mod page;
mod period;
mod reports;
mod spending;
mod work;

pub use self::day::Diary;
pub use self::period::Period;
