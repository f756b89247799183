//! What the Koordinator policies share.
