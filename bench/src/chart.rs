//! Draws ratios as a bar chart.

use std::fmt::Write;

use crate::figures::Sample;

const LABELS: f64 = 290.0;
const BARS: f64 = 380.0;
const ROW: f64 = 22.0;

/// An SVG with a bar for each ratio, under the headings of their groups.
pub fn bars(groups: &[(&str, Vec<(String, Sample)>)]) -> Result<String, std::fmt::Error> {
    let longest = groups
        .iter()
        .flat_map(|(_, bars)| bars)
        .map(|(_, ratio)| ratio.median())
        .fold(1.0, f64::max);
    let (mut shapes, mut y) = (String::new(), 0.0);
    for (heading, bars) in groups.iter().filter(|(_, bars)| !bars.is_empty()) {
        y += 1.5 * ROW;
        writeln!(shapes, r#"<text x="12" y="{y}" font-weight="bold">{heading}</text>"#)?;
        for (label, ratio) in bars {
            y += ROW;
            let (width, top) = (BARS * ratio.median() / longest, y - 12.0);
            writeln!(
                shapes,
                r#"<text x="{}" y="{y}" text-anchor="end">{label}</text>"#,
                LABELS - 8.0
            )?;
            writeln!(
                shapes,
                r##"<rect x="{LABELS}" y="{top}" width="{width:.1}" height="15" fill="#1f7a8c"/>"##
            )?;
            writeln!(shapes, r#"<text x="{:.1}" y="{y}">{ratio}x</text>"#, LABELS + width + 6.0)?;
        }
    }
    let size = format!(r#"width="{}" height="{}""#, LABELS + BARS + 60.0, y + ROW);
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" {size} font-family=\"sans-serif\" font-size=\"13\">\n\
         <rect {size} fill=\"white\"/>\n{shapes}</svg>\n"
    ))
}
