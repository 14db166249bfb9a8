//! The `cronaudit` command.

fn main() -> std::process::ExitCode {
    cronaudit::main()
}
