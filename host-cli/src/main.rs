fn main() -> std::process::ExitCode {
    host_cli::main()
}
