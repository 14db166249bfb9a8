//! The `cronaudit` command.

/// An audit makes millions of small allocations on several threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // What one stage frees, the next needs; handing it back in between only makes the kernel zero it again.
    // SAFETY: this sets one integer option, before any other thread exists.
    unsafe { libmimalloc_sys::mi_option_set(libmimalloc_sys::mi_option_purge_delay, -1) };
    cronaudit::main()
}
