//! The audit entries of `[mounts.*]` and `[variants.*]`.

use tapgate_config::{Mount, Variant};

use super::builder::SectionBuilder;
use crate::entry::{Extent, Polarity};

pub fn add_mount_entries(builder: &mut SectionBuilder<'_>, mount: &Mount) {
    let Mount { source, mode } = mount;
    builder.add_path(Polarity::Grant, "source", source).add_alert("containers can read this host path");
    // `MountMode` is ordered from least to most access.
    builder.add_value(Polarity::Grant, "mode", mode).set_extent(Extent::UpTo(f64::from(*mode as u8)));
}

pub fn add_variant_entries(builder: &mut SectionBuilder<'_>, name: &str, variant: &Variant) {
    let Variant { description, image, command, params, env, secrets, mounts, requires_any, skip_if_missing } = variant;
    // A variant that no lane lists can use only what the lane of its case already grants.
    let docker_grants = builder.suite.registry.lanes.values().flat_map(|lane| &lane.docker);
    let is_granted = docker_grants.flat_map(|docker| &docker.variants).any(|granted_name| granted_name == name);
    let polarity = if is_granted { Polarity::Grant } else { Polarity::Noted };

    builder.add_optional(Polarity::Ignored, "description", description.as_ref());
    if let Some(image) = image {
        builder.add_image_pattern(polarity, "image", image);
    }
    if let Some(command) = command {
        builder.add_argv(Polarity::Noted, "command", command);
    }
    builder.add_table(Polarity::Noted, "params", params);
    builder.add_table(polarity, "env", env);
    builder.add_table(polarity, "secrets", secrets);
    builder.add_table(polarity, "mounts", mounts);
    builder.add_list(Polarity::Noted, "requires_any", requires_any);
    builder.add_switch(Polarity::Noted, "skip_if_missing", *skip_if_missing);
}
