//! Turns a policy's `metadata.yml` into its typed settings, reads and metadata section.

use std::{env, error::Error, fs, path::Path};

use heck::{ToShoutySnakeCase, ToSnakeCase};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use tidegate_declaration::{Declaration, Metadata, Read};

/// Makes a crate a policy: `policy!(review)`, where `review` is its rule.
///
/// From the crate's `metadata.yml` this defines
///
/// - `Settings`, with a field for each setting and, under `gates`, for each feature gate;
/// - `reads::KIND`, a `Lookup` for each kind that the policy reads;
/// - `POLICY`, for tests;
/// - the module's entry points and metadata section.
///
/// The rule is a `fn(&Request, &Settings, &mut Verdict)`. A policy without settings and gates
/// leaves `&Settings` out.
#[proc_macro]
pub fn policy(rule: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand(&rule.into())
        .unwrap_or_else(|error| {
            let message = error.to_string();
            quote!(compile_error!(#message);)
        })
        .into()
}

fn expand(rule: &TokenStream) -> Result<TokenStream, Box<dyn Error>> {
    let folder = env::var("CARGO_MANIFEST_DIR")?;
    let read = |file: &str| {
        fs::read_to_string(Path::new(&folder).join(file))
            .map_err(|error| format!("{file}: {error}"))
    };
    let declaration: Declaration = serde_saphyr::from_str(&read("metadata.yml")?)
        .map_err(|error| format!("metadata.yml: {error}"))?;

    let policy = policy_static(rule, &declaration);
    let reads = declaration.reads.iter().map(lookup_constant).collect::<TokenStream>();
    let (name, version, license) = (
        env::var("CARGO_PKG_NAME")?,
        env::var("CARGO_PKG_VERSION")?,
        env::var("CARGO_PKG_LICENSE")?,
    );
    let metadata = serde_json::to_vec(&Metadata::new(
        &name,
        &version,
        &license,
        &read("README.md")?,
        declaration,
    ))?;
    let (section, length, metadata) =
        (Metadata::SECTION, metadata.len(), Literal::byte_string(&metadata));

    let direct_entry = Metadata::DIRECT_ENTRY;

    Ok(quote! {
        // Cargo rebuilds a crate when a file that it includes has changed.
        const _: [&str; 2] = [include_str!("../metadata.yml"), include_str!("../README.md")];

        mod reads { #reads }
        #policy

        #[cfg(target_os = "wasi")]
        #[allow(unsafe_code, reason = "the host finds these by name")]
        const _: () = {
            #[used]
            #[unsafe(link_section = #section)]
            static METADATA: [u8; #length] = *#metadata;

            #[unsafe(no_mangle)]
            extern "C" fn wapc_init() {
                ::tidegate_kit::wapc::register(
                    |payload| ::tidegate_kit::wapc::validate(&POLICY, payload),
                    |payload| ::tidegate_kit::wapc::validate_settings(&POLICY, payload),
                );
            }

            #[unsafe(export_name = #direct_entry)]
            extern "C" fn validate_directly(_operation: usize, payload: usize) -> bool {
                ::tidegate_kit::wapc::validate_directly(&POLICY, payload)
            }
        };
    })
}

fn policy_static(rule: &TokenStream, declaration: &Declaration) -> TokenStream {
    let settings: Vec<_> =
        declaration.settings.iter().map(|(key, it)| (key, it.default, &it.description)).collect();
    let gates: Vec<_> = declaration
        .feature_gates
        .iter()
        .map(|(key, it)| (key, it.default, &it.description))
        .collect();
    let (setting_fields, setting_values) = switches(&settings, &quote!(settings));
    let (gate_fields, gate_values) = switches(&gates, &quote!(settings.at("featureGates")));

    let (types, review) = if settings.is_empty() && gates.is_empty() {
        (quote!(), quote!(|request, _, verdict| #rule(request, verdict)))
    } else {
        let types = quote! {
            /// The policy's settings, with defaults filled in.
            #[derive(Debug)]
            pub struct Settings {
                #setting_fields
                /// The `featureGates` setting.
                pub gates: Gates,
            }

            /// The upstream feature gates that the policy heeds.
            #[derive(Debug)]
            pub struct Gates { #gate_fields }
        };
        let value = quote!(Settings { #setting_values gates: Gates { #gate_values } });
        (types, quote!(|request, settings, verdict| #rule(request, &#value, verdict)))
    };
    let groups = declaration.rules.iter().flat_map(|rule| &rule.api_groups);
    let (settings, gates) = (declaration.settings.keys(), declaration.feature_gates.keys());
    quote! {
        #types

        /// The rule, ready to be evaluated.
        pub static POLICY: ::tidegate_kit::Policy =
            ::tidegate_kit::Policy {
                groups: &[#(#groups),*],
                settings: &[#(#settings),*],
                gates: &[#(#gates),*],
                review: #review,
            };
    }
}

/// The declarations of a struct's on-or-off fields, and their values as read from `parent`.
fn switches(
    switches: &[(&String, bool, &String)],
    parent: &TokenStream,
) -> (TokenStream, TokenStream) {
    (switches.iter())
        .map(|(key, default, description)| {
            let field = format_ident!("{}", key.to_snake_case());
            (
                quote!(#[doc = #description] pub #field: bool,),
                quote!(#field: #parent.at(#key).flag().unwrap_or(#default),),
            )
        })
        .unzip()
}

fn lookup_constant(read: &Read) -> TokenStream {
    let Read { api_version, kind, fields, .. } = read;
    let constant = format_ident!("{}", kind.to_shouty_snake_case());
    let (namespace, name) = (read.namespace.iter(), read.name.iter());
    quote! {
        pub const #constant: ::tidegate_kit::Lookup<'static> =
            ::tidegate_kit::Lookup::of(#api_version, #kind, &[#(#fields),*]) #(.in_namespace(#namespace))* #(.named(#name))*;
    }
}
