pub fn findings(_: &crate::audit::Audit) -> Vec<crate::checks::Finding> {
    Vec::new()
}
