/// Finds the objects and connections of a compiled Mac nib, in its `NSIBObjectData`.
enum AppKitGraph {
  static func read(_ data: Coded, format: Nib.Format) -> GraphBuilder {
    var graph = GraphBuilder(format: format, platform: .macOS)
    let topLevel = addObjects(of: data, to: &graph)
    for (object, name) in zip(data["NSClassesKeys"].elements, data["NSClassesValues"].elements) {
      if let index = graph.position(of: object) { graph.builder[index].customClass = name.string }
    }
    for window in data["NSVisibleWindows"].elements {
      if let index = graph.position(of: window) {
        graph.builder[index].traits.insert(.visibleAtLaunch)
      }
    }
    for connector in data["NSConnections"].elements { connect(connector, in: &graph) }
    graph.markColumnPrototypes()
    graph.adoptStrays(topLevel: topLevel)
    return graph
  }

  /// Adds the owner and the objects, which are listed beside their parents. Returns the top level.
  private static func addObjects(of data: Coded, to graph: inout GraphBuilder) -> Set<Int> {
    let owner = graph.add(data["NSRoot"])
    if let owner { graph.builder[owner].role = .owner }
    let pairs = zip(data["NSObjectsKeys"].elements, data["NSObjectsValues"].elements)
    for (object, _) in pairs { graph.add(object) }
    var topLevel: Set<Int> = []
    for (object, parent) in pairs {
      guard let index = graph.position(of: object), index != owner,
        let parent = graph.position(of: parent)
      else { continue }
      if parent != owner {
        graph.builder[index].parent = parent
      } else if object.className == "NSCustomObject",
        graph.builder[index].className == "NSApplication"
      {
        graph.builder[index].role = .application
      } else {
        topLevel.insert(index)
      }
    }
    return topLevel
  }

  private static func connect(_ connector: Coded, in graph: inout GraphBuilder) {
    var label = connector["NSLabel"].string
    var detail: String?
    let kind: Nib.Connection.Kind
    switch connector.className {
    case "NSNibOutletConnector": kind = .outlet
    case "NSNibControlConnector": kind = .action
    case "NSNibBindingConnector":
      kind = .binding
      label = connector["NSBinding"].string ?? label
      detail = connector["NSKeyPath"].string
    case "NSIBUserDefinedRuntimeAttributesConnector":
      for (keyPath, value) in zip(connector["NSKeyPaths"].elements, connector["NSValues"].elements)
      {
        graph.addAttribute(keyPath, value, to: connector["NSObject"])
      }
      return
    default: return
    }
    let source = graph.add(connector["NSSource"])
    let destination =
      graph.add(connector["NSDestination"])
      ?? (kind == .action ? graph.builder.requireFirstResponder() : nil)
    graph.builder.connect(
      kind, label ?? "", from: source, to: destination.map { [$0] }, detail: detail)
  }
}
