//! Fits the weights of the learned score. `docs/accuracy.md` says how to run it.

fn main() -> anyhow::Result<()> {
    cronaudit::training::main()
}
