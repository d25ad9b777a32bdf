import Mortal

@MainActor final class Wall {
  private var name = "nobody"

  func load() -> String {
    let promise = Promise<String>()
    let request = promise.future
    WeakTimer.repeating(every: .seconds(15), owner: self) { wall in wall.fetchPosts() }
    request.onSuccess { name in self.name = name }
    promise.succeed("Ada")
    return name
  }

  private func fetchPosts() { print("fetching") }
}
