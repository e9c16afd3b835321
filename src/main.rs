//! The `judge` command.

fn main() -> std::process::ExitCode {
    cfg_select! {
        target_os = "linux" => judge::main(),
        _ => compile_error!("judge runs only on Linux: use WSL 2 or a virtual machine"),
    }
}
