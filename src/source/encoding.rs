//! Text from a file that a spreadsheet or an editor saved, in whatever encoding is usual where its user lives.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use crate::time::Zone;

/// The detector is slow, and this much text leaves it in no doubt.
const SAMPLE_BYTES: usize = 256 * 1024;

/// The text, and the encoding if that was a guess. `zone` is the user's: a single Chinese name could as well be Korean.
pub fn decode(bytes: &[u8], zone: Zone) -> (Cow<'_, str>, Option<&'static str>) {
    let encoding = if is_utf8_but_for_cuts(bytes) { UTF_8 } else { guess(bytes, zone) };
    // A byte-order mark outweighs the guess.
    let (text, used, _) = encoding.decode(bytes);
    (text, (used.output_encoding() != UTF_8).then(|| used.name()))
}

fn guess(bytes: &[u8], zone: Zone) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES)], false);
    let country = (zone.to_string() == "Asia/Shanghai").then_some(&b"cn"[..]);
    detector.guess(country, Utf8Detection::Allow)
}

/// Scripts shorten a run's output by bytes. One split character must not garble every status in the table.
fn is_utf8_but_for_cuts(bytes: &[u8]) -> bool {
    let broken: usize = bytes.utf8_chunks().map(|chunk| chunk.invalid().len()).sum();
    broken == 0 || 10 * broken <= bytes.iter().filter(|byte| !byte.is_ascii()).count()
}

#[cfg(test)]
mod tests {
    use encoding_rs::{GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

    use super::*;

    #[test]
    fn decodes_what_editors_save() {
        for (text, encoding, zone) in [
            ("Müller,ok", WINDOWS_1252, "UTC"),
            ("磁盘巡检,成功", GBK, "UTC"),
            ("备份,ok", GBK, "Asia/Shanghai"),
            ("Резервная копия,ok", WINDOWS_1251, "UTC"),
            ("バックアップ,ok", SHIFT_JIS, "UTC"),
        ] {
            let bytes = encoding.encode(text).0;
            assert_eq!(decode(&bytes, zone.parse().unwrap()), (text.into(), Some(encoding.name())));
        }
        for marked in [&b"\xef\xbb\xbfjob"[..], b"\xff\xfej\0o\0b\0"] {
            assert_eq!(decode(marked, Zone::UTC), ("job".into(), None));
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::text::seeded_cases(300))]

        #[test]
        fn any_bytes_are_decoded_and_utf8_is_left_alone(
            bytes in proptest::string::bytes_regex(r"(?s-u)(\xff\xfe|\xfe\xff)?(job,|\xe6\xbd\xae|.){0,12}").unwrap(),
        ) {
            let decoded = decode(&bytes, Zone::UTC);
            if let Ok(text) = std::str::from_utf8(&bytes) {
                proptest::prop_assert_eq!(decoded, (text.strip_prefix('\u{feff}').unwrap_or(text).into(), None));
            }
        }
    }
}
