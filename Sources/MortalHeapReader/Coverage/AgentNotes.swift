import MortalImage
import MortalReport

extension FrozenProcess {
  /// What keeps its agent from giving the stacks that were asked for.
  func notesAboutAgent(in program: String) -> [String] {
    let hasOtherVersion = images.count { AgentHeader.address(in: $0) != nil } > agents.count
    if hasOtherVersion {
      return [
        "the agent in \(program) is damaged or from another version of mortal, so it gave no stacks"
      ]
    }
    guard let agent = agents.first(where: \.wasStarted) else {
      return agents.isEmpty
        ? []
        : ["\(program) has the agent but has not called MortalAgent.start(), so it has no stacks"]
    }
    guard let tables = agentTables else {
      return [
        agent.tables == nil
          ? "the agent in \(program) could not reserve its memory, so it has no stacks. Raise `ulimit -v`, or lower MORTAL_AGENT_MEGABYTES"
          : "\(program) has overwritten the agent's tables, so it has no stacks"
      ]
    }
    // The executable's own `malloc` comes before that of any library.
    if let executable = images.first, executable.export(named: "malloc") != nil,
      !agents.contains(where: { $0.image.range == executable.range && $0.wrapsMalloc })
    {
      return [
        "\(program) has an allocator linked statically, which the agent cannot wrap, so it has no stacks. Link the allocator as a shared library"
      ]
    }
    let rival = images.first { image in
      !image.isLibc && !image.isToolchain && AgentHeader.address(in: image) == nil
        && image.export(named: "malloc") != nil
    }
    if let rival, !tables.recordsEveryBlock, tables.samples.isEmpty {
      return [
        "the agent in \(program) has no samples. The agent sees no allocation unless it comes before \(rival.name) in LD_PRELOAD"
      ]
    }
    guard tables.isFull else { return [] }
    return [
      "the agent in \(program) has reached its memory limit of \(tables.size.asByteCount), so it now takes one sample in "
        + "\(tables.interval.asByteCount), and some blocks have no stack. MORTAL_AGENT_MEGABYTES raises the limit"
    ]
  }
}
