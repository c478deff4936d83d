//! Translates the starter to JSON, which a hook reads several times faster than YAML.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=presets/standard.yaml");
    let starter: serde_json::Value = serde_yaml::from_str(include_str!("presets/standard.yaml"))?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("standard.json"), starter.to_string())?)
}
