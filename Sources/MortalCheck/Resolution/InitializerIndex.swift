/// Finds the Objective-C initialiser that is meant when the class is chosen at run time.
///
/// In `[[cellClass alloc] initWithModel:model owner:self]`, only the selector tells the class.
struct InitializerIndex {
  /// The initialisers that have a body, by their labels.
  private var implementations: [[Name]: [Function]] = [:]
  /// The labels of the initialisers that the project declares. The others override a framework's.
  private var declaredLabels: Set<[Name]> = []

  init(project: Project) {
    for file in project.files where file.isObjectiveC && !file.isTest {
      for function in file.functions where function.kind == .initializer {
        let labels = function.parameters.map(\.label)
        if function.hasInstructions {
          implementations[labels, default: []].append(function)
        } else {
          declaredLabels.insert(labels)
        }
      }
    }
  }

  /// The initialiser with these labels, if every other class that has one is a subclass of its own.
  func initializer(labels: [Name]) -> Function? {
    // A selector such as `initWithFrame:` is too common to go by.
    guard labels.count > 1, declaredLabels.contains(labels),
      let candidates = implementations[labels],
      let root = candidates.min(by: { depth(of: $0) < depth(of: $1) }), let base = root.owner
    else { return nil }
    return candidates.allSatisfy { $0.owner?.lineage.contains(base) == true } ? root : nil
  }

  private func depth(of initializer: Function) -> Int { initializer.owner?.lineage.count ?? 0 }
}
