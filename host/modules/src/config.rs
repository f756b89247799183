//! `policies.yml`, in the format of Kubewarden's policy-server.
