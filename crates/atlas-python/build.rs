//! On macOS, lets the extension leave Python's symbols to the interpreter that loads it. Maturin
//! asks the linker for that, but a plain `cargo build` does not.

fn main() {
    pyo3_build_config::add_extension_module_link_args();
}
