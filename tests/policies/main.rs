//! Every policy, through its module.
