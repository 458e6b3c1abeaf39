//! Values that capabilities keep in a guest's store.

use std::any::{Any, TypeId};
use std::collections::HashMap;

/// Holds at most one value of each type.
#[derive(Default)]
pub struct Extensions(HashMap<TypeId, Box<dyn Any + Send>>);

impl Extensions {
    pub fn get_or_insert_with<T: Send + 'static>(&mut self, create: impl FnOnce() -> T) -> &mut T {
        let value = self.0.entry(TypeId::of::<T>()).or_insert_with(|| Box::new(create()));
        value.downcast_mut().expect("the key is the value's type")
    }
}
