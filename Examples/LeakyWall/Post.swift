/// A message on the wall, with its replies.
final class Post {
  let author: String
  let text: String
  private(set) var replies: [Post] = []
  /// Leaks: a reply and the post that it answers hold each other.
  private(set) var parent: Post?

  init(author: String, text: String) {
    self.author = author
    self.text = text
  }

  func add(_ reply: Post) {
    reply.parent = self
    replies.append(reply)
  }
}
