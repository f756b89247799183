//! Cron schedules, in the dialect of gronx 1.6.3.
//!
//! Upstream checks a schedule by asking whether it is due, and so overlooks some faults at some
//! times of day. Here every item must be well formed, whatever the time.

use std::{borrow::Cow, fmt, ops::RangeInclusive};

const SHORTHANDS: [&str; 12] = [
    "@yearly",
    "@annually",
    "@monthly",
    "@weekly",
    "@daily",
    "@hourly",
    "@always",
    "@everysecond",
    "@5minutes",
    "@10minutes",
    "@15minutes",
    "@30minutes",
];

const NAMES: [(&str, &str); 19] = [
    ("SUN", "0"),
    ("MON", "1"),
    ("TUE", "2"),
    ("WED", "3"),
    ("THU", "4"),
    ("FRI", "5"),
    ("SAT", "6"),
    ("JAN", "1"),
    ("FEB", "2"),
    ("MAR", "3"),
    ("APR", "4"),
    ("MAY", "5"),
    ("JUN", "6"),
    ("JUL", "7"),
    ("AUG", "8"),
    ("SEP", "9"),
    ("OCT", "10"),
    ("NOV", "11"),
    ("DEC", "12"),
];

/// Reports each requirement that a schedule does not meet.
pub fn check(schedule: &str, mut unmet: impl FnMut(fmt::Arguments<'_>)) {
    let schedule = schedule.trim_matches([' ', '\t']);
    if SHORTHANDS.iter().any(|shorthand| shorthand.eq_ignore_ascii_case(schedule)) {
        return;
    }
    // Upstream takes what lies beyond such a line break for one more field, an empty one.
    if schedule.trim_ascii() != schedule {
        unmet(format_args!("must not start or end with a line break"));
        return;
    }

    let schedule = with_names_as_numbers(schedule);
    let fields = schedule.split_ascii_whitespace();
    let units = match fields.clone().count() {
        5 => &Unit::ALL[1..],
        6 if fields.clone().next_back().is_some_and(holds_year) => &Unit::ALL[1..],
        6 | 7 => &Unit::ALL[..],
        _ => {
            unmet(format_args!("must be 5 to 7 cron fields, or a shorthand such as @daily"));
            return;
        }
    };
    for (field, unit) in fields.zip(units) {
        if !field.split(',').all(|item| unit.accepts(item)) {
            let (name, (first, last)) = (unit.name(), unit.bounds().into_inner());
            unmet(format_args!(
                "must give the {name} as *, or as values, rising ranges or positive steps within {first}-{last}"
            ));
        }
    }
}

/// The schedule in capitals, with numbers for the names of days and months, in whichever field.
fn with_names_as_numbers(schedule: &str) -> Cow<'_, str> {
    if !schedule.bytes().any(|byte| byte.is_ascii_alphabetic()) {
        return schedule.into();
    }
    let mut numbered = String::with_capacity(schedule.len());
    for letter in schedule.chars() {
        numbered.push(letter.to_ascii_uppercase());
        if let Some((name, number)) = NAMES.iter().find(|(name, _)| numbered.ends_with(name)) {
            numbered.truncate(numbered.len() - name.len());
            numbered.push_str(number);
        }
    }
    numbered.into()
}

fn holds_year(field: &str) -> bool {
    field.as_bytes().windows(4).any(|run| run.iter().all(u8::is_ascii_digit))
}

/// What a field counts.
#[derive(Clone, Copy, Eq, PartialEq)]
enum Unit {
    Second,
    Minute,
    Hour,
    Day,
    Month,
    Weekday,
    Year,
}

impl Unit {
    const ALL: [Self; 7] =
        [Self::Second, Self::Minute, Self::Hour, Self::Day, Self::Month, Self::Weekday, Self::Year];

    fn name(self) -> &'static str {
        match self {
            Self::Second => "second",
            Self::Minute => "minute",
            Self::Hour => "hour",
            Self::Day => "day of the month",
            Self::Month => "month",
            Self::Weekday => "day of the week",
            Self::Year => "year",
        }
    }

    fn bounds(self) -> RangeInclusive<i64> {
        match self {
            Self::Second | Self::Minute => 0..=59,
            Self::Hour => 0..=23,
            Self::Day => 1..=31,
            Self::Month => 1..=12,
            Self::Weekday => 0..=7,
            Self::Year => 1..=9999,
        }
    }

    /// Whether an item of a field's list is well formed. Upstream neither bounds the numbers that
    /// go with `L`, `W` and `#` nor reads past a complete item, and schedules in use may rely on that.
    fn accepts(self, item: &str) -> bool {
        let follows_number =
            |mark| item.split_once(mark).is_some_and(|(day, _)| number(day).is_some());
        let is_marked = item.contains(['L', 'W', '#']);
        match self {
            _ if matches!(item, "*" | "?" | "0") => true,
            Self::Day if is_marked => item == "L" || follows_number('W'),
            Self::Weekday if item.contains('L') => follows_number('L'),
            Self::Weekday if is_marked => numbers(item, '#').is_some(),
            _ if item.contains('/') => self.accepts_step(item),
            // Sunday is both 0 and 7, and is the first day where it starts a range.
            Self::Weekday if item.contains("7-") => {
                self.accepts_range(&item.replacen("7-", "0-", 1))
            }
            _ if item.contains('-') => self.accepts_range(item),
            _ => number(item).is_some_and(|value| self.bounds().contains(&value)),
        }
    }

    fn accepts_step(self, item: &str) -> bool {
        let Some((span, step)) = first_two(item, '/') else { return false };
        number(step).is_some_and(|step| step > 0)
            && match span {
                "*" | "0" => true,
                _ if span.contains('-') => self.accepts_range(span),
                // A start past the last value is never due, but is no fault.
                _ => number(span).is_some_and(|start| start >= *self.bounds().start()),
            }
    }

    fn accepts_range(self, range: &str) -> bool {
        let bounds = self.bounds();
        numbers(range, '-').is_some_and(|(start, end)| {
            start <= end && bounds.contains(&start) && bounds.contains(&end)
        })
    }
}

fn first_two(text: &str, separator: char) -> Option<(&str, &str)> {
    let mut parts = text.split(separator);
    parts.next().zip(parts.next())
}

fn numbers(text: &str, separator: char) -> Option<(i64, i64)> {
    let (first, second) = first_two(text, separator)?;
    number(first).zip(number(second))
}

fn number(text: &str) -> Option<i64> {
    text.parse().ok()
}

#[cfg(test)]
mod tests {
    #[track_caller]
    fn assert_valid(expected: bool, schedules: &[&str]) {
        for schedule in schedules {
            let mut valid = true;
            super::check(schedule, |_| valid = false);
            assert_eq!(valid, expected, "{schedule:?}");
        }
    }

    #[test]
    fn negative_steps_which_can_hang_upstream_are_refused() {
        assert_valid(
            false,
            &["0-59/-1 * * * *", "1/-1 * * * *", "0 8 * * * 2000/-5", "*/-5 * * * *"],
        );
    }

    #[test]
    fn rubbish_that_upstream_overlooks_while_its_field_reads_zero_is_refused() {
        assert_valid(
            false,
            &["x * * * * *", "60 * * * * *", "0 noon * * *", ",5 * * * *", "0 é * * *"],
        );
    }

    #[test]
    fn rubbish_after_an_item_that_may_be_due_is_refused() {
        assert_valid(
            false,
            &["0-58,x * * * *", "*,x * * * *", "0 8 * 1,13 *", "0 8 L,W * *", "0 8 * * 1,"],
        );
    }

    #[test]
    fn a_sixth_field_with_four_digits_is_the_year() {
        assert_valid(true, &["0 8 31 12 * 2030-2040", "59 59 23 31 12 *", "59 59 23 31 12 7 99"]);
        assert_valid(false, &["59 59 23 31 12 2030", "0 8 31 12 * 99"]);
    }

    #[test]
    fn sunday_starts_a_range_as_7_only_without_a_step() {
        assert_valid(true, &["0 8 * * 7-2", "0 8 * * sun-tue/2", "0 8 * * 5-7"]);
        assert_valid(false, &["0 8 * * 7-2/2"]);
    }

    #[test]
    fn only_spaces_and_tabs_are_trimmed() {
        assert_valid(true, &["\t@EverySecond ", "0 8\n* * *"]);
        assert_valid(false, &["0 8 * * *\n", "\n0 8 * * *", "@daily\n"]);
    }

    #[test]
    fn oddities_that_upstream_always_accepts_pass() {
        assert_valid(
            true,
            &["70/5 * * * *", "1-2-3 * * * *", "*/5/x * * * *", "+5 MON 99W * 9L", "0 8 * * 8#9"],
        );
    }

    #[test]
    fn numbers_past_64_bits_are_refused() {
        assert_valid(true, &["*/9223372036854775807 * * * *"]);
        assert_valid(false, &["*/9223372036854775808 * * * *"]);
    }
}
