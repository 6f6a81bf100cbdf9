//! Configuration, graph, plan, apply, state and stacks.
