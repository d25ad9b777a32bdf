extension Sketch {
  /// The compiled form of `Sample.macXib`.
  static var mac: Sketch {
    var sketch = Sketch()
    let owner = sketch.object("NSCustomObject", ["NSClassName": "_TtC3App9Inspector"])
    let application = sketch.object("NSCustomObject", ["NSClassName": "NSApplication"])
    let window = sketch.object(
      "NSWindowTemplate", ["NSWindowClass": "NSWindow", "NSWTFlags": 0x4000_0000])
    let view = sketch.object("NSCustomView", ["NSClassName": "Canvas"])
    let button = sketch.object("NSButton")
    let model = sketch.object("NSCustomObject", ["NSClassName": "Model"])
    let (keyPaths, values) = (sketch.array(["radius", "shaded"]), sketch.array([4, true]))
    let connectors = [
      sketch.object(
        "NSNibOutletConnector", ["NSLabel": "window", "NSSource": owner, "NSDestination": window]),
      sketch.object("NSNibControlConnector", ["NSLabel": "save:", "NSSource": button]),
      sketch.object(
        "NSNibBindingConnector",
        [
          "NSBinding": "enabled", "NSKeyPath": "isDirty", "NSSource": button,
          "NSDestination": model,
        ]),
      sketch.object(
        "NSIBUserDefinedRuntimeAttributesConnector",
        ["NSObject": view, "NSKeyPaths": keyPaths, "NSValues": values]),
    ]
    let children = sketch.array([button, application, view, window, model])
    let parents = sketch.array([view, owner, window, owner, owner])
    let connections = sketch.array(connectors)
    let data = sketch.object(
      "NSIBObjectData",
      [
        "NSRoot": owner, "NSObjectsKeys": children, "NSObjectsValues": parents,
        "NSConnections": connections,
      ])
    sketch.setRoot(["IB.objectdata": data])
    return sketch
  }

  /// A table with two buttons in a collection, and a prototype cell.
  static var phone: Sketch {
    var sketch = Sketch()
    let owner = sketch.proxy("IBFilesOwner")
    let buttons = [sketch.object("UIButton"), sketch.object("UIButton")]
    let constraint = sketch.object("NSLayoutConstraint", ["NSFirstItem": buttons[0]])
    let cell = sketch.object("UINib", ["archiveData": .data(chain(depth: 1).nibArchive)])
    let (subviews, constraints) = (sketch.array(buttons), sketch.array([constraint]))
    let prototypes = sketch.dictionary("Row", cell)
    let table = sketch.object(
      "UIClassSwapper",
      [
        "UIClassName": "App.List", "UIOriginalClassName": "UITableView",
        "UIViewAutolayoutConstraints": constraints, "UISubviews": subviews,
        "UITableViewCellPrototypeNibs": prototypes,
      ])
    let connections = [
      sketch.outlet("view", from: owner, to: table),
      sketch.object(
        "UIRuntimeOutletCollectionConnection",
        ["UILabel": "buttons", "UISource": owner, "UIDestination": subviews]),
      sketch.object(
        "UIRuntimeEventConnection",
        ["UILabel": "tap:", "UISource": buttons[0], "UIDestination": owner, "UIEventMask": 64]),
    ]
    sketch.setUIKitRoot(
      top: [owner, table], others: buttons + [constraint], connections: connections)
    return sketch
  }

  /// Views that each hold the next.
  static func chain(depth: Int) -> Sketch {
    var sketch = Sketch()
    var views = [sketch.object("UILabel")]
    for _ in 1..<depth {
      let subviews = sketch.array([views[views.count - 1]])
      views.append(sketch.object("UIView", ["UISubviews": subviews]))
    }
    sketch.setUIKitRoot(top: [views[depth - 1]], others: views)
    return sketch
  }

  /// The nib of a scene's controller, whose view is `sceneView`, with a segue to the scene `next`.
  static func scene(view name: String, next: String) -> Sketch {
    var sketch = Sketch()
    let owner = sketch.proxy("IBFilesOwner")
    let segue = sketch.object(
      "UIStoryboardShowSegueTemplate",
      ["UIIdentifier": "onward", "UIDestinationViewControllerIdentifier": .text(next)])
    let (externals, segues) = (
      sketch.dictionary("UpstreamPlaceholder-1", segue), sketch.array([segue])
    )
    let controller = sketch.object(
      "UIViewController",
      [
        "UINibName": .text(name), "UIExternalObjectsTableForViewLoading": externals,
        "UIStoryboardSegueTemplates": segues,
      ])
    let outlet = sketch.outlet("sceneViewController", from: owner, to: controller)
    sketch.setUIKitRoot(top: [controller, owner], others: [segue], connections: [outlet])
    return sketch
  }

  static func sceneView(width: Double, height: Double) -> Sketch {
    var sketch = Sketch()
    let (owner, segue) = (sketch.proxy("IBFilesOwner"), sketch.proxy("UpstreamPlaceholder-1"))
    let bounds = [0, 0, width, height].flatMap { (number: Double) in
      withUnsafeBytes(of: number) { [UInt8]($0) }
    }
    let view = sketch.object("UIButton", ["UIBounds": .data([7] + bounds)])
    let connections = [
      sketch.outlet("view", from: owner, to: view),
      sketch.object(
        "UIRuntimeEventConnection",
        ["UILabel": "perform:", "UISource": view, "UIDestination": segue]),
    ]
    sketch.setUIKitRoot(top: [view, owner, segue], connections: connections)
    return sketch
  }

  mutating func proxy(_ identifier: String) -> Value {
    object("UIProxyObject", ["UIProxiedObjectIdentifier": .text(identifier)])
  }

  mutating func outlet(_ label: Value, from source: Value, to destination: Value) -> Value {
    object(
      "UIRuntimeOutletConnection",
      ["UILabel": label, "UISource": source, "UIDestination": destination])
  }

  mutating func setUIKitRoot(top: [Value], others: [Value] = [], connections: [Value] = []) {
    let lists = [array(top), array(top + others), array(connections)]
    setRoot([
      "UINibTopLevelObjectsKey": lists[0], "UINibObjectsKey": lists[1],
      "UINibConnectionsKey": lists[2],
    ])
  }
}
