//! Sorting that keeps modules small.

use std::collections::BinaryHeap;

/// Items in the order of their keys. Equal ones keep their order, and each key is made once.
///
/// Every use of the standard library's sorts adds about 10 kB to a module, and a heap about 1 kB.
pub fn sorted_by_key<T: Copy, K: Ord>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<T> {
    let items: Vec<T> = items.into_iter().collect();
    let keys: Vec<(K, usize)> = items.iter().map(key).zip(0..).collect();
    if keys.is_sorted() {
        return items;
    }
    BinaryHeap::from(keys).into_sorted_vec().iter().map(|&(_, position)| items[position]).collect()
}
