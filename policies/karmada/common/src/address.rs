//! IP addresses as Kubernetes' older APIs read them: with any number of leading zeroes, which
//! `std::net` refuses.

/// Whether a text is an IPv4 or IPv6 address.
pub fn is_ip(text: &str) -> bool {
    match text.split_once("::") {
        None => is_ipv4(text) || ipv6_groups(text) == Some(8),
        // Only the end of an address may be dotted, and `::` stands for at least one group.
        Some((head, tail)) => {
            !head.contains('.')
                && ipv6_groups(head).zip(ipv6_groups(tail)).is_some_and(|(a, b)| a + b < 8)
        }
    }
}

fn is_ipv4(text: &str) -> bool {
    text.split('.').all(|octet| is_number(octet, 10, 0xff)) && text.split('.').count() == 4
}

/// How many 16-bit groups a run of them holds. A dotted end counts as two.
fn ipv6_groups(run: &str) -> Option<usize> {
    if run.is_empty() {
        return Some(0);
    }
    let is_group = |group: &str| is_number(group, 16, 0xffff);
    let mut parts = run.rsplit(':');
    let last = parts.next()?;
    let in_last = if is_ipv4(last) { Some(2) } else { is_group(last).then_some(1) };
    parts.try_fold(in_last?, |count, part| is_group(part).then_some(count + 1))
}

fn is_number(digits: &str, radix: u32, most: u32) -> bool {
    !digits.starts_with('+') && u32::from_str_radix(digits, radix).is_ok_and(|value| value <= most)
}

#[cfg(test)]
mod tests {
    use super::is_ip;

    #[test]
    fn leading_zeroes_are_allowed() {
        for address in ["010.0.0.0001", "00001::", "::ffff:010.0.0.1"] {
            assert!(is_ip(address), "{address}");
        }
    }

    #[test]
    fn otherwise_agrees_with_the_standard_library() {
        for text in [
            "",
            "1.2.3",
            "1.2.3.4",
            "1.2.3.4.5",
            "1.2.3.256",
            "+1.2.3.4",
            "1..3.4",
            "１.2.3.4",
            ":",
            "::",
            ":::",
            "::1",
            "1::",
            ":1::",
            "::1:",
            "1::2::3",
            "::10000",
            "::g",
            "fe80::1%eth0",
            "1:2:3:4:5:6:7",
            "1:2:3:4:5:6:7:8",
            "1:2:3:4:5:6:7::",
            "1:2:3:4::5:6:7:8",
            "1:2:3:4:5:6:1.2.3.4",
            "1:2:3:4:5:6::1.2.3.4",
            "1.2.3.4::",
            "::1.2.3.4:5",
            "1.2.3.4:80",
        ] {
            assert_eq!(is_ip(text), text.parse::<std::net::IpAddr>().is_ok(), "{text}");
        }
    }
}
