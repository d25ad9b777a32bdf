import MortalSystem

extension HeapSnapshot {
  /// The same heap, in which the classes, closures and frames of dependencies are marked as such.
  ///
  /// That takes the source path of every class, which is slow to find in a process.
  ///
  /// - Parameter others: More code to look up while that is being done.
  package func tellingAuthorsApart(alsoLookingUp others: Set<CodeSite> = []) -> HeapSnapshot {
    let authorship = Authorship(of: program, overrides: overrides)
    let lookUp = lookUpCode
    func attributed(_ sites: Set<CodeSite>) -> CodeDescriptions {
      guard !sites.isEmpty else { return [:] }
      return lookUp(sites).mapValues { code in
        var code = code
        for (position, call) in code.calls.enumerated() where call.author == .user {
          let isDependency = authorship.isDependency(module: call.module, file: call.location?.file)
          code.calls[position].author = isDependency ? .dependency : .user
        }
        guard !code.isToolchain, let module = code.function?.module else { return code }
        code.isDependency = authorship.isDependency(module: module, file: code.location?.file)
        return code
      }
    }
    let known = attributed(graph.sitesOfTypes.union(others))

    var result = self
    let places =
      known.values.map { ($0.function?.module ?? "", $0.location?.file) }
      + graph.types.map { ($0.module, nil) }
    result.notes += overrides.names(matchingNoneOf: places).map {
      "'\($0)' is not the module or folder of any object in \(program.name), so naming it changed nothing"
    }
    result.graph.types = Self.attributing(graph.types, code: known, authorship: authorship)
    result.lookUpCode = { sites in
      let missing = attributed(sites.filter { known[$0] == nil })
      return missing.merging(known.filter { sites.contains($0.key) }) { first, _ in first }
    }
    return result
  }

  private static func attributing(
    _ types: [NodeType], code: CodeDescriptions, authorship: Authorship
  ) -> [NodeType] {
    func file(of type: NodeType) -> String? {
      type.sites.first.flatMap { code[$0]?.location?.file }
    }
    // The optimiser leaves some classes with no line. Those go with the first file of their module.
    let files = types.compactMap { type in file(of: type).map { (type.module, $0) } }
    let fileOfModule = Dictionary(files, uniquingKeysWith: min)
    let usersModules = Set(files.filter { !authorship.isDependency(module: $0, file: $1) }.map(\.0))

    return types.map { type in
      var type = type
      if type.isUserClass, file(of: type) != nil || !usersModules.contains(type.module) {
        let file = file(of: type) ?? fileOfModule[type.module]
        type.isDependencyClass = authorship.isDependency(module: type.module, file: file)
        type.isUserClass = !type.isDependencyClass
      }
      if var task = type.root?.suspendedTask {
        task.namingFrame = task.frames.firstIndex { code[$0.site]?.isDependency != true } ?? 0
        type.root = .suspendedTask(task)
      }
      return type
    }
  }
}
