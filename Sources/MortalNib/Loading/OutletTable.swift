/// The setters and variables of one object. Of two with one name, the later counts.
struct OutletTable {
  /// Not a tuple, since one that holds a function with typed throws needs macOS 15 or iOS 18.
  struct Outlet {
    let prepare: NibMember.Prepare
    let isCollection: Bool
  }

  /// By the name as it is in `setFoo:`, which serves the outlets `foo` and `Foo` alike.
  private var setters: [String: Outlet] = [:]
  private var variables: [String: Outlet] = [:]

  init(_ members: [NibMember]) {
    for member in members {
      switch member.kind {
      case .setter(let prepare, let isCollection):
        setters[member.name.capitalizedFirst] = Outlet(prepare: prepare, isCollection: isCollection)
      case .variable(let prepare):
        variables[member.name] = Outlet(prepare: prepare, isCollection: false)
      case .action, .attribute: break
      }
    }
  }

  /// Every policy tries the setter first.
  func outlet(_ name: String, under policy: NibPolicy) -> Outlet? {
    setters[name.capitalizedFirst]
      ?? policy.variableNames(forOutlet: name).lazy.compactMap { variables[$0] }.first
  }
}
