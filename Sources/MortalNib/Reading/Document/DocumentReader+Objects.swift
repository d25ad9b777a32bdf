import MortalXML

extension DocumentReader {
  /// Adds the object of an element that lies directly in the innermost open one.
  mutating func addObject(_ tag: XMLReader.Tag, parent: Int?) -> Int {
    var object = Nib.Object(id: uniqueID(of: tag), stockClass: stockClasses.name(of: tag.name))
    (object.parent, object.line) = (parent, tag.line)
    object.label = xml.attribute("userLabel", of: tag)
    object.customClass = xml.attribute("customClass", of: tag)
    if object.customClass != nil { object.module = xml.attribute("customModule", of: tag) }
    object.identifier =
      xml.attribute("storyboardIdentifier", of: tag) ?? xml.attribute("reuseIdentifier", of: tag)
      ?? xml.attribute("identifier", of: tag)
    if builder.nib.platform == .macOS { object.traits = traits(of: tag) }
    if let parent {
      object.isPrototype = isPrototype(tag)
      // AppKit gives a cell view with no identifier that of its column.
      if object.isPrototype, object.identifier == nil, builder.nib.platform == .macOS {
        object.identifier = builder[parent].identifier
      }
    } else {
      describeTopLevel(&object, tag)
    }
    return builder.add(object)
  }

  private mutating func uniqueID(of tag: XMLReader.Tag) -> String {
    let index = builder.nib.objects.count
    var id = xml.attribute("id", of: tag) ?? "~\(index)"
    while let first = positions[id] {
      let message = "the id '\(id)' is already used on line \(builder[first].line ?? 1)"
      builder.warn(.damaged, message + "; connections lead to that object", line: tag.line)
      id += "~\(index)"
    }
    positions[id] = index
    return id
  }

  private mutating func describeTopLevel(_ object: inout Nib.Object, _ tag: XMLReader.Tag) {
    let member = xml.attribute("sceneMemberID", of: tag)
    object.scene = builder.nib.scenes.indices.last
    if let scene = object.scene, member == "viewController" {
      builder.nib.scenes[scene].controller = builder.nib.objects.count
    }
    switch tag.name {
    case _ where member == "firstResponder": object.role = .firstResponder
    case "exit": object.role = .exit
    case "placeholder":
      let identifier = xml.attribute("placeholderIdentifier", of: tag)
      object.role = Nib.Role(placeholder: identifier)
      if object.role == .external { object.identifier = identifier }
    case "viewControllerPlaceholder", "controllerPlaceholder":
      object.role = .sceneReference
      object.label = object.label ?? xml.attribute("storyboardName", of: tag)
    case "customObject" where builder.nib.platform == .macOS:
      object.role = Nib.Role(appKitID: object.id)
    default: break
    }
  }

  private func isPrototype(_ tag: XMLReader.Tag) -> Bool {
    switch open[open.count - 1].tag.name {
    case "prototypes", "prototypeCellViews": true
    // A table's sections and AppKit's matrices have <cells> too, which are made at once.
    case "cells": open[open.count - 2].tag.name == "collectionView"
    case "collectionView": tag.name == "collectionReusableView"
    case "items": tag.name == "tableRow"
    default: false
    }
  }

  private func traits(of tag: XMLReader.Tag) -> Nib.Traits {
    func value(_ name: StaticString) -> String? { xml.attribute(name, of: tag) }
    switch tag.name {
    case "window":
      let visibility: Nib.Traits = value("visibleAtLaunch") == "NO" ? [] : .visibleAtLaunch
      return visibility.union(value("releasedWhenClosed") == "NO" ? [] : .releasedWhenClosed)
    case "menu": return value("systemMenu") == "main" ? .mainMenu : []
    case "userDefaultsController": return value("representsSharedInstance") == "YES" ? .shared : []
    default: return []
    }
  }
}
