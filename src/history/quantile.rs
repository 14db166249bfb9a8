//! Quantiles of a few numbers.

/// Interpolates between the two nearest values. Reorders `values`.
pub fn quantile(values: &mut [f64], share: f64) -> Option<f64> {
    let place = share.clamp(0.0, 1.0) * values.len().checked_sub(1)? as f64;
    let (_, below, rest) = values.select_nth_unstable_by(place as usize, f64::total_cmp);
    let above = rest.iter().copied().reduce(f64::min).unwrap_or(*below);
    Some(*below + (above - *below) * place.fract())
}

pub fn median(values: &mut [f64]) -> Option<f64> {
    quantile(values, 0.5)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn interpolates() {
        assert_eq!(median(&mut [9.0, 1.0, 4.0, 2.0]), Some(3.0));
        assert_eq!(quantile(&mut [30.0, 10.0, 20.0], 0.75), Some(25.0));
        assert_eq!(median(&mut []), None);
    }
}
