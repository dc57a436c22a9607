class Post < ActiveRecord::Base
  belongs_to :author
  scope :recent, -> { order(published_at: :desc).limit(20) }

  def byline = "by #{author.name}"

  def reading_minutes = (body.split.size / 50.0).ceil
end
