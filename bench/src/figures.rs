//! Measurements, and the tables that show them.

use std::{fmt, process::Command, time::Instant};

use anyhow::ensure;

/// One figure, as each round measured it.
#[derive(Clone, Default)]
pub struct Sample(pub Vec<f64>);

impl Sample {
    /// The value that `percent` in a hundred do not exceed.
    pub fn percentile(&self, percent: usize) -> f64 {
        let mut values = self.0.clone();
        values.sort_by(f64::total_cmp);
        values[(values.len() * percent).div_ceil(100).max(1) - 1]
    }

    pub fn median(&self) -> f64 {
        self.percentile(50)
    }

    /// The ratio to another figure, round by round.
    pub fn over(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(ours, theirs)| ours / theirs).collect())
    }

    pub fn scaled(&self, factor: f64) -> Self {
        Self(self.0.iter().map(|value| value * factor).collect())
    }

    /// Round by round.
    pub fn geometric_mean(samples: &[Self]) -> Self {
        let count: f64 = samples.iter().map(|_| 1.0).sum();
        let mean = |round: usize| {
            (samples.iter().map(|sample| sample.0[round].ln()).sum::<f64>() / count).exp()
        };
        Self((0..samples[0].0.len()).map(mean).collect())
    }

    /// As a ratio, with the lowest and the highest round.
    pub fn with_spread(&self) -> String {
        format!(
            "**{}x** ({} to {})",
            self,
            Rounded(self.percentile(0)),
            Rounded(self.percentile(100))
        )
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Rounded(self.median()).fmt(f)
    }
}

/// A number with no more decimals than a measurement deserves.
pub struct Rounded(pub f64);

impl fmt::Display for Rounded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = [100.0, 2.0, 0.02].iter().filter(|&&bound| self.0 < bound).count();
        write!(f, "{:.decimals$}", self.0)
    }
}

/// Starts a table under a heading.
pub fn table(heading: &str, columns: &[&str]) {
    println!("\n### {heading}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

pub fn row(cells: &[&dyn fmt::Display]) {
    println!("| {} |", cells.iter().map(ToString::to_string).collect::<Vec<_>>().join(" | "));
}

/// The median of some timings, in milliseconds.
pub fn median_ms(
    times: usize,
    mut work: impl FnMut() -> anyhow::Result<()>,
) -> anyhow::Result<f64> {
    let timing = |_| {
        let start = Instant::now();
        work().map(|()| start.elapsed().as_secs_f64() * 1e3)
    };
    Ok(Sample((0..times).map(timing).collect::<Result<_, _>>()?).median())
}

/// Runs a program that must give a verdict, which is exit status 0 or 1, and returns what it prints.
pub fn verdict_of(command: &mut Command) -> anyhow::Result<Vec<u8>> {
    let output = command.output()?;
    let gave_verdict = matches!(output.status.code(), Some(0 | 1)) && !output.stdout.is_empty();
    ensure!(
        gave_verdict,
        "{command:?}: {}: {}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(output.stdout)
}
