//! JSON inside an annotation or a ConfigMap, read as Go decodes it.

use tidegate_kit::{Field, Shape};

/// The field, if it has this shape or is not set: Go takes `null` for any type's empty value.
pub fn shaped(field: Field<'_>, shape: Shape) -> Option<Field<'_>> {
    (!field.is_set() || field.shape() == Some(shape)).then_some(field)
}

/// A member of an object, whose key may be in any letter case.
pub fn member<'a>(object: Field<'a>, key: &str) -> Field<'a> {
    let matching = object.entries().filter(|(written, _)| written.eq_ignore_ascii_case(key));
    matching.last().map_or_else(|| object.at(key), |(_, member)| member)
}

/// The items of a list of strings, unless it is something else.
pub fn strings(list: Field<'_>) -> Option<Vec<&str>> {
    let mut strings = Vec::new();
    for item in shaped(list, Shape::List)?.items() {
        strings.push(shaped(item, Shape::Text)?.str());
    }
    Some(strings)
}
