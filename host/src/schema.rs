//! The JSON Schema of the registry.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::Value;
use tapgate_config::Registry;

/// Uses draft 7, which TOML editors support.
pub fn generate_registry_schema() -> String {
    // TOML has no null, so an editor must not offer it.
    let remove_null = RecursiveTransform(|schema: &mut schemars::Schema| {
        let Some(keywords) = schema.as_object_mut() else { return };
        keywords.retain(|keyword, value| keyword != "default" || !contains_null(value));
        if let Some(Value::Array(types)) = keywords.get_mut("type") {
            types.retain(|name| name != "null");
        }
        if let Some(Value::Array(choices)) = keywords.get_mut("anyOf") {
            choices.retain(|choice| choice["type"] != "null");
        }
    });
    let generator = SchemaSettings::draft07().with_transform(remove_null).into_generator();
    format!("{:#}\n", generator.into_root_schema_for::<Registry>().as_value())
}

fn contains_null(value: &Value) -> bool {
    value.is_null() || value.as_object().is_some_and(|table| table.values().any(contains_null))
}
