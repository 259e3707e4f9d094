//! Max-flow against petgraph's implementation of Dinic's algorithm.

use atlas_graphcut::FlowNetwork;
use petgraph::graph::{DiGraph, NodeIndex};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// A flow that equals the capacity of a cut proves both optimal.
#[test]
fn an_image_solved_in_halves_has_a_cut_equal_to_its_flow() {
    const SIDE: u32 = 270;
    let (mut network, mut random) = (FlowNetwork::default(), ChaCha8Rng::seed_from_u64(0));
    let mut draw = |most: u32| [(); 2].map(|()| f64::from(random.random_range(0..most)));
    let (nodes, mut edges) = (SIDE * SIDE, Vec::new());
    let terminals: Vec<[f64; 2]> = (0..nodes).map(|node| draw(node % 3 * 6 + 1)).collect();
    for node in 0..nodes {
        let far = (node % 97 == 0).then_some(node * 31 % nodes);
        let others = [node + 1, node + SIDE].into_iter().chain(far).filter(|&other| other < nodes);
        edges.extend(others.map(|other| (node, other, draw(9))));
    }
    let mut solve = |edges: &[(u32, u32, [f64; 2])]| {
        network.reset(nodes as usize);
        (0..).zip(&terminals).for_each(|(node, &[a, b])| network.add_terminal_edges(node, a, b));
        edges.iter().for_each(|&(from, to, [a, b])| network.add_edge(from, to, a, b));
        let flow = network.max_flow();
        (flow, (0..nodes).map(|node| network.is_on_source_side(node)).collect::<Vec<_>>())
    };
    let (flow, near) = solve(&edges);
    let severed = |&(from, to, [forward, backward]): &(u32, u32, [f64; 2])| match (
        near[from as usize],
        near[to as usize],
    ) {
        (true, false) => forward,
        (false, true) => backward,
        _ => 0.0,
    };
    let own = terminals.iter().zip(&near).map(|(both, &near)| both[usize::from(near)]);
    assert_eq!(own.chain(edges.iter().map(severed)).sum::<f64>(), flow);
    // In no order, the edges give no halves.
    edges.shuffle(&mut random);
    assert_eq!(solve(&edges), (flow, near));
}

#[test]
fn flow_and_cut_equal_dinics_on_random_graphs() {
    let mut network = FlowNetwork::default();
    for seed in 0..600 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let nodes = random.random_range(1..if seed % 10 == 0 { 400 } else { 30 });
        let (source, sink) = (nodes, nodes + 1);
        let mut arcs: Vec<(u32, u32, u32)> = vec![(source, sink, 0)];
        network.reset(nodes as usize);
        for _ in 0..random.random_range(0..=nodes) {
            let node = random.random_range(0..nodes);
            let [supply, demand] = [(); 2].map(|()| random.random_range(0..60));
            network.add_terminal_edges(node, supply.into(), demand.into());
            arcs.extend([(source, node, supply), (node, sink, demand)]);
        }
        for _ in 0..random.random_range(0..5 * nodes) {
            let [a, b] = [(); 2].map(|()| random.random_range(0..nodes));
            let [forward, backward] =
                [(); 2].map(|()| random.random_range(0..14_u32).saturating_sub(4));
            network.add_edge(a, b, forward.into(), backward.into());
            arcs.extend([(a, b, forward), (b, a, backward)]);
        }
        let graph = DiGraph::<(), u32>::from_edges(&arcs);
        let (expected, _) = petgraph::algo::dinics(&graph, NodeIndex::from(source), sink.into());
        assert_eq!(network.max_flow(), f64::from(expected), "seed {seed}");

        let near = |node| node == source || (node != sink && network.is_on_source_side(node));
        let cut: u32 = arcs.iter().filter(|arc| near(arc.0) && !near(arc.1)).map(|arc| arc.2).sum();
        assert_eq!(cut, expected, "seed {seed}");
    }
}
