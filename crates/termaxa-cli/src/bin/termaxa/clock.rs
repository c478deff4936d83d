//! Times as people say and read them, on their own clock.

use std::time::SystemTime;

use jiff::civil::{Date, DateTime, Time};
use jiff::{Span, Timestamp, ZonedDateTime};

/// The forms that [`parse`] takes, for an error's next step.
pub(crate) const FORMS: &str =
    "an age such as 20m, 2h or 1d, or a time such as 12:30, 3pm or 2026-01-31 12:30";

/// A local date and time, to the second.
pub(crate) fn local(time: SystemTime) -> String {
    termaxa_audit::Timestamp::from(time).local()
}

/// A local time of day, to the second.
pub(crate) fn time_of_day(time: SystemTime) -> String {
    termaxa_audit::Timestamp::from(time).time_of_day()
}

/// A time of day if it is today's, and otherwise its date too.
pub(crate) fn brief(time: SystemTime) -> String {
    let is_today = start_of_today().is_some_and(|midnight| time >= midnight);
    if is_today { time_of_day(time) } else { local(time) }
}

fn start_of_today() -> Option<SystemTime> {
    ZonedDateTime::now().start_of_day().ok()?.timestamp().try_into().ok()
}

/// How long ago something was, roughly.
pub(crate) fn age(time: SystemTime) -> String {
    let minutes = time.elapsed().unwrap_or_default().as_secs() / 60;
    match minutes {
        0 => "just now".to_owned(),
        1..120 => format!("{minutes} min ago"),
        120..2880 => format!("{} hours ago", minutes / 60),
        _ => format!("{} days ago", minutes / (24 * 60)),
    }
}

/// The moment in the past that `text` means.
pub(crate) fn parse(text: &str) -> Option<SystemTime> {
    parse_from(text, &ZonedDateTime::now())?.timestamp().try_into().ok()
}

fn parse_from(text: &str, now: &ZonedDateTime) -> Option<ZonedDateTime> {
    let text = text.trim();
    if let Some((word, rest)) = text.split_once(' ')
        && matches!(word, "today" | "yesterday")
    {
        let day = parse_from(word, now)?;
        return day
            .date()
            .to_datetime(time_of_day_in(rest)?)
            .to_zoned_datetime(day.time_zone().clone())
            .ok();
    }
    let zone = now.time_zone().clone();
    match text {
        "today" => return now.start_of_day().ok(),
        "yesterday" => return now.yesterday().ok()?.start_of_day().ok(),
        _ => {}
    }
    if let Ok(instant) = text.parse::<Timestamp>() {
        return Some(instant.to_zoned_datetime(zone));
    }
    if let Some(time) = time_of_day_in(text) {
        // A time that has not come yet today is yesterday's.
        let day: Date = if time > now.time() { now.date().yesterday().ok()? } else { now.date() };
        return day.to_datetime(time).to_zoned_datetime(zone).ok();
    }
    if let Ok(moment) = text.parse::<DateTime>() {
        return moment.to_zoned_datetime(zone).ok();
    }
    now.checked_sub(text.parse::<Span>().ok()?.abs()).ok()
}

fn time_of_day_in(text: &str) -> Option<Time> {
    let formats = ["%H:%M", "%H:%M:%S", "%I%p", "%I:%M%p"];
    let text = if text == "noon" { "12:00".to_owned() } else { text.replace(' ', "") };
    formats.into_iter().find_map(|format| Time::strptime(format, &text).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ages_and_times_are_read_on_the_local_clock() {
        let zone = jiff::tz::TimeZone::fixed(jiff::tz::offset(-8));
        let now = jiff::civil::date(2026, 3, 10).at(14, 0, 0, 0).to_zoned_datetime(zone).unwrap();
        for (text, meant) in [
            ("20m", Some("03-10 13:40")),
            ("1h30m", Some("03-10 12:30")),
            ("2 days ago", Some("03-08 14:00")),
            ("9:05", Some("03-10 09:05")),
            ("18:00", Some("03-09 18:00")),
            ("1pm", Some("03-10 13:00")),
            ("1:30 PM", Some("03-10 13:30")),
            ("noon", Some("03-10 12:00")),
            ("yesterday 9am", Some("03-09 09:00")),
            ("yesterday", Some("03-09 00:00")),
            ("2026-01-31", Some("01-31 00:00")),
            ("2026-01-31 12:30", Some("01-31 12:30")),
            ("2026-03-10T20:00:00Z", Some("03-10 12:00")),
            ("lunch", None),
            ("20", None),
            ("25:00", None),
        ] {
            let moment =
                parse_from(text, &now).map(|moment| moment.strftime("%m-%d %H:%M").to_string());
            assert_eq!(moment.as_deref(), meant, "{text}");
        }
    }
}
