mod changes;
mod fixtures;
mod soundness;
