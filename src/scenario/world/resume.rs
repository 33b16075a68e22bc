//! Instances that began elsewhere, and go on in this world.
