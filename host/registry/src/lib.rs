//! Pushes and pulls policy modules as Kubewarden's OCI artifacts.
