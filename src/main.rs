// A run is a few milliseconds of small allocations, where the system allocator is a large share.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    package_sdk::cli::main()
}
